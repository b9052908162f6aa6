name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    # .ci/install takes Chromium and promtool from Debian.
    container:
      image: debian:12
      options: --init --shm-size=1g
    timeout-minutes: 60
    env:
      LANG: C.UTF-8
    steps:
      - name: Install Java and Maven
        run: apt-get update && apt-get install --yes --no-install-recommends git maven openjdk-17-jdk-headless
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: /root/.m2/repository
          key: maven-${{ hashFiles('**/pom.xml') }}
          restore-keys: maven-
      - run: .ci/run
      - name: Keep the archive
        uses: actions/upload-artifact@v4
        with:
          name: alluvium
          path: cli/target/alluvium-*.tar.gz
          compression-level: 0
          retention-days: 7
      - name: Keep the logs of failed tests
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-logs
          path: |
            */target/*-reports
            it/target/scratch/child-*/out
            it/target/scratch/child-*/err
