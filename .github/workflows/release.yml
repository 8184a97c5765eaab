name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - name: Package
        run: |
          test "v$(cargo pkgid | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
          cargo package --locked --no-verify
          cargo build --locked --release
          name="refines-$GITHUB_REF_NAME-x86_64-linux"
          mkdir "$name"
          cp target/release/refines scripts/refines-wrapper README.md LICENSE "$name"
          target/release/refines man >"$name/refines.1"
          tar czf "$name.tar.gz" "$name"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz target/package/*.crate
