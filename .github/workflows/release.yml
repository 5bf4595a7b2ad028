name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # zig links against glibc 2.17, whatever the runner has.
          - { runner: ubuntu-24.04, name: linux-x64, flags: --zig --compatibility manylinux2014 }
          - { runner: ubuntu-24.04-arm, name: linux-arm64, flags: --zig --compatibility manylinux2014 }
          - { runner: macos-latest, name: darwin-arm64 }
          - { runner: macos-15-intel, name: darwin-x64 }
          - { runner: windows-latest, name: win32-x64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      NAME: pi-inspect-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install --requirement packaging/requirements.txt
      - run: maturin build --out dist ${{ matrix.flags }}
      - run: python packaging/smoke.py dist/*.whl
      - name: Pack the binary with its completions and man pages
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir -p "$NAME"/{bin,completions,man}
          install wheel/*.data/scripts/* "$NAME/bin"
          cp README.md LICENSE "$NAME"
          cd "$NAME"
          for shell in bash zsh fish powershell; do
            bin/pi-inspect completions "$shell" > "completions/pi-inspect.$shell"
          done
          bin/pi-inspect man > man/pi-inspect.1
          for command in prompt files budget diff compare conflicts audit check lsp; do
            bin/pi-inspect man "$command" > "man/pi-inspect-$command.1"
          done
          cd ..
          tar czf "dist/$NAME.tar.gz" "$NAME"
      - name: Pack the VS Code extension, which is the same for every platform
        if: matrix.name == 'linux-x64'
        run: packaging/vscode/pack dist
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: dist
          overwrite: true

  # Each step skips what an earlier run has published, so the job can be run again after a failure.
  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: The tag must be the crate's version
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: |
          python3 packaging/npm.py npm dist/*.whl
          mkdir wheels
          mv dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true
      - name: Publish to npm, the binaries before the package that needs them
        run: |
          version="${GITHUB_REF_NAME#v}"
          for package in npm/pi-inspect-{linux,darwin,win32}-*.tgz "npm/pi-inspect-$version.tgz"; do
            name="$(basename "$package" "-$version.tgz")"
            if [ "$(npm view "$name@$version" version 2> /dev/null)" = "$version" ]; then
              echo "$name $version is published already"
            else
              npm publish "./$package"
            fi
          done
      - name: Make the GitHub release, which stays a draft until it has every file
        working-directory: dist
        run: |
          sha256sum -- *.tar.gz *.vsix > SHA256SUMS
          if ! draft="$(gh release view "$GITHUB_REF_NAME" --json isDraft --jq .isDraft)"; then
            gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes
            draft=true
          fi
          if [ "$draft" = true ]; then
            gh release upload "$GITHUB_REF_NAME" --clobber -- *.tar.gz *.vsix SHA256SUMS
            gh release edit "$GITHUB_REF_NAME" --draft=false
          fi
        env:
          GH_TOKEN: ${{ github.token }}
