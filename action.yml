name: refines
description: Check every optimisation step of a build, and fail if one is wrong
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
      run: |
        "$GITHUB_ACTION_PATH/scripts/setup"
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/refines"
    - name: Build
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        REAL_CC: ${{ inputs.cc }}
        REAL_CXX: ${{ inputs.cxx }}
        REFINES_OPTIONS: ${{ inputs.options }}
      run: |
        export PATH="$RUNNER_TEMP/refines/bin:$PATH" REFINES_RESULTS="$RUNNER_TEMP/refines/results"
        wrapper="$GITHUB_ACTION_PATH/scripts/refines-wrapper"
        CC="$wrapper $REAL_CC" CXX="$wrapper $REAL_CXX" RUSTC_WRAPPER="$wrapper" bash -ec "$BUILD"
    - name: Report
      shell: bash
      env:
        OPTIONS: ${{ inputs.report-options }}
      run: |
        read -ra options <<<"$OPTIONS"
        "$RUNNER_TEMP/refines/bin/refines" report "$RUNNER_TEMP/refines/results" \
          --format markdown --output "$GITHUB_STEP_SUMMARY" --format github "${options[@]}"
