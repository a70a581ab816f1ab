name: Book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: make data
      - run: make test
        env:
          CHROMIUM: google-chrome
      - run: make book FORCE=1
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
