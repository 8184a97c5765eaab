name: Action

on:
  pull_request:
    paths: [action.yml, "scripts/**"]

permissions:
  contents: read

jobs:
  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {path: action}
      # Too old to build refines with.
      - run: printf '[toolchain]\nchannel = "1.85"\n' >rust-toolchain.toml
      - uses: ./action
        with:
          build: echo 'int f(int x) { return x * 8 / 4; }' >f.c && $CC -O2 -c f.c
