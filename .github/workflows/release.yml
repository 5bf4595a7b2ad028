name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      NAME: pi-inspect-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path . --root "$NAME" --no-track
      - name: Run the main job with the real builder
        run: |
          "$NAME/bin/pi-inspect" prompt . --pi 1.10.0 --format json > report.json
          grep '"builder": "real"' report.json
      - name: Pack it with its completions and man pages
        run: |
          cp README.md LICENSE "$NAME"
          cd "$NAME"
          mkdir completions man
          for shell in bash zsh fish powershell; do
            bin/pi-inspect completions "$shell" > "completions/pi-inspect.$shell"
          done
          bin/pi-inspect man > man/pi-inspect.1
          for command in prompt files budget diff audit check; do
            bin/pi-inspect man "$command" > "man/pi-inspect-$command.1"
          done
          cd ..
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
