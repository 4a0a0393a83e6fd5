name: hooklint
description: Check Claude Code's settings, hooks and hook scripts.
branding:
  icon: anchor
  color: orange

inputs:
  paths:
    description: Folders or files to check, one on each line.
    default: .
  format:
    description: github, sarif, text, concise, json or gitlab.
    default: github
  output-file:
    description: Write the findings to this file.
    default: ""
  fail-on:
    description: error, warning, note or never. By default, what the project's options say.
    default: ""
  fail-on-unchecked:
    description: If true, also fail when anything was passed over or not analysed in full.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false
    - name: Run hooklint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        FORMAT: ${{ inputs.format }}
        OUTPUT_FILE: ${{ inputs.output-file }}
        FAIL_ON: ${{ inputs.fail-on }}
        FAIL_ON_UNCHECKED: ${{ inputs.fail-on-unchecked }}
      # With -I, Python imports nothing from the checked-out project.
      run: |
        # In a container Python lies elsewhere than where it was built, and does not find libpython by itself.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        # There the checkout also belongs to another user, and git would refuse to list its files.
        count="${GIT_CONFIG_COUNT:-0}"
        export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$GITHUB_WORKSPACE"
        export GIT_CONFIG_COUNT=$((count + 1))
        "$PYTHON" -I -m venv "$RUNNER_TEMP/hooklint"
        python="$RUNNER_TEMP/hooklint/bin/python"
        [ -x "$python" ] || python="$RUNNER_TEMP/hooklint/Scripts/python"
        "$python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        arguments=(--no-cache --format "$FORMAT")
        [ -z "$OUTPUT_FILE" ] || arguments+=(--output-file "$OUTPUT_FILE")
        [ -z "$FAIL_ON" ] || arguments+=(--fail-on "$FAIL_ON")
        [ "$FAIL_ON_UNCHECKED" != true ] || arguments+=(--fail-on-unchecked)
        arguments+=(--)
        while IFS= read -r path; do
          [ -z "$path" ] || arguments+=("$path")
        done <<<"$PATHS"
        "$python" -I -m hooklint check "${arguments[@]}"
