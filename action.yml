name: refines
description: Check every optimisation step of a build, and fail if one is wrong or none is proved
branding: {icon: check-circle, color: green}

inputs:
  build:
    description: The command that builds the project. It should use $CC, $CXX or cargo.
    required: true
  cc:
    description: The C compiler
    default: clang
  cxx:
    description: The C++ compiler
    default: clang++
  options:
    description: Options for `refines run`, such as `--timeout 2 --cache /tmp/verdicts`
    default: ""
  report-options:
    description: Options for `refines report`, such as `--baseline known.json`
    default: --allow bounded,unknown,unsupported

outputs:
  results:
    description: The folder of JSON reports
    value: ${{ runner.temp }}/refines/results

runs:
  using: composite
  steps:
    - name: Install refines
      shell: bash
      # Outside the workspace and without these variables, a toolchain that the project pins does not apply.
      run: |
        cd "$GITHUB_ACTION_PATH"
        unset RUSTUP_TOOLCHAIN RUSTFLAGS CARGO_BUILD_TARGET
        export PATH="${CARGO_HOME:-$HOME/.cargo}/bin:$PATH"
        scripts/setup
        cargo install --locked --path . --root "$RUNNER_TEMP/refines"
    - name: Install the headers of the compilers
      shell: bash
      env:
        REAL_CC: ${{ inputs.cc }}
        REAL_CXX: ${{ inputs.cxx }}
      # In the workspace, `rustc` is the one that the project pins.
      run: |
        compilers=("$REAL_CC" "$REAL_CXX")
        if command -v rustc >/dev/null && [ -n "$(find . -name Cargo.toml -print -quit)" ]; then compilers+=(rustc); fi
        "$GITHUB_ACTION_PATH/scripts/setup-plugin" "${compilers[@]}"
    - name: Build
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        REAL_CC: ${{ inputs.cc }}
        REAL_CXX: ${{ inputs.cxx }}
        REFINES_OPTIONS: ${{ inputs.options }}
      run: |
        export PATH="$RUNNER_TEMP/refines/bin:$PATH" REFINES_RESULTS="$RUNNER_TEMP/refines/results"
        rm -rf "$REFINES_RESULTS"
        mkdir -p "$REFINES_RESULTS"
        wrapper="$GITHUB_ACTION_PATH/scripts/refines-wrapper"
        CC="$wrapper $REAL_CC" CXX="$wrapper $REAL_CXX" RUSTC_WRAPPER="$wrapper" bash -ec "$BUILD"
    - name: Report
      shell: bash
      env:
        OPTIONS: ${{ inputs.report-options }}
      run: |
        read -rd '' -a options <<<"$OPTIONS" || true
        "$RUNNER_TEMP/refines/bin/refines" report "$RUNNER_TEMP/refines/results" --require-proof \
          --format markdown --output "$GITHUB_STEP_SUMMARY" --format github "${options[@]}"
