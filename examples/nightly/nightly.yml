# For .github/workflows/ in a repository that has the CUDA project as the submodule upstream/, with
# hipwright.json and patches/ beside it. Each night it tries upstream's newest commit, and moves the
# submodule there if the patches replay and the port gives the same answers.
#
# Set the repository variable HIPWRIGHT_REPOSITORY to the Git URL of hipwright, and change the --build
# and --run commands to the project's own.
name: Follow upstream

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: follow-upstream

defaults:
  run:
    shell: bash

env:
  HIPWRIGHT_REPOSITORY: ${{ vars.HIPWRIGHT_REPOSITORY }}
  PACKAGES: ca-certificates git make

jobs:
  replay:
    runs-on: ubuntu-latest
    container: debian:12
    outputs:
      commit: ${{ steps.move.outputs.commit }}
    steps:
      - name: Install Git
        run: apt-get update && xargs apt-get install -y <<<"$PACKAGES"
      - uses: actions/checkout@v4
      - name: Build hipwright
        run: |
          git clone --depth 1 -- "$HIPWRIGHT_REPOSITORY" "$RUNNER_TEMP/hipwright"
          "$RUNNER_TEMP/hipwright/bootstrap" build
          echo "$RUNNER_TEMP/hipwright/build/bin" >>"$GITHUB_PATH"
      - name: Move upstream
        id: move
        run: |
          git config --global --add safe.directory "$PWD"
          git submodule update --init --remote upstream
          git -C upstream submodule update --init --recursive
          echo "commit=$(git -C upstream rev-parse HEAD)" >>"$GITHUB_OUTPUT"
      - name: Replay the patches
        run: hipwright translate
      - name: Lay out the conflicts
        if: failure()
        run: hipwright patch resolve || true
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: conflicts
          path: patches/resolving
          include-hidden-files: true
          if-no-files-found: ignore

  verify:
    needs: replay
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    env:
      COMMIT: ${{ needs.replay.outputs.commit }}
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - name: Install Git
        run: apt-get update && xargs apt-get install -y <<<"$PACKAGES"
      - uses: actions/checkout@v4
      # `demo` installs the compilers too. `hipwright doctor` names anything else that is missing.
      - name: Build hipwright
        run: |
          git clone --depth 1 -- "$HIPWRIGHT_REPOSITORY" "$RUNNER_TEMP/hipwright"
          "$RUNNER_TEMP/hipwright/bootstrap" demo
          echo "$RUNNER_TEMP/hipwright/build/bin" >>"$GITHUB_PATH"
      - name: Check out the same commit
        run: |
          git config --global --add safe.directory "$PWD"
          git submodule update --init upstream
          git -C upstream fetch origin "$COMMIT"
          git -C upstream checkout --detach "$COMMIT"
          git -C upstream submodule update --init --recursive
      # verify builds a copy of this folder for each device: upstream as CUDA, the patched port as HIP.
      - name: Verify
        run: |
          hipwright translate
          hipwright verify . --shard "$SHARD" \
            --build 'if [ "$HIPWRIGHT_DEVICE" = cuda ]; then mv upstream tree; else mv hip tree; fi
                     make -C tree' \
            --run 'tree/test small' \
            --run 'tree/test large'

  advance:
    needs: [replay, verify]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      COMMIT: ${{ needs.replay.outputs.commit }}
    steps:
      - uses: actions/checkout@v4
      - name: Commit the move
        run: |
          git update-index --cacheinfo "160000,$COMMIT,upstream"
          if ! git diff --cached --quiet; then
            git -c user.name="github-actions[bot]" \
              -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
              commit -m "Move upstream to ${COMMIT:0:12}"
            git push
          fi
