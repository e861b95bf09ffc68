# Grades the homework in a pull request. Written by `mlgrader init --github`.
# The graders, the settings and mlgrader itself come from the base branch. Of the pull request, only the
# notebooks in members/ are run, and those in mlgrader's sandbox. It uses no secrets and can write nothing.
name: Homework

on:
  pull_request:
    paths: ["members/**"]

permissions:
  contents: read

concurrency:
  group: homework-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - name: Check out the course from the base branch
        uses: actions/checkout@v5
        with:
          ref: ${{ github.base_ref }}
          path: course
          persist-credentials: false
      - name: Check out the pull request, as it would be merged
        uses: actions/checkout@v5
        with:
          path: proposed
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: course/.github/mlgrader/python-version
      - name: Install mlgrader
        run: python -m pip install course/.github/mlgrader/engine.zip -r course/.github/mlgrader/requirements.txt
      - name: Grade
        run: |
          git -C proposed diff --name-only --no-renames -z HEAD^1 HEAD > changed
          python -I -m mlgrader.workflows.pull_request course proposed changed "$GITHUB_STEP_SUMMARY"
      - name: Keep the feedback pages
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: feedback
          path: course/feedback
          if-no-files-found: ignore
          retention-days: 30
