# A GitHub Actions workflow for your own project. It needs no GPU. Copy it to .github/workflows, and set WHEEL.
name: sanitize
on: [push, pull_request]
jobs:
  sanitize:
    runs-on: ubuntu-24.04
    env:
      WHEEL: tools/pixelproof-0.2.0-cp312-cp312-manylinux_2_35_x86_64.whl
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: pip install "$WHEEL[nvcc]"
      - run: pixelproof sanitize src/*.cu --budget 5m --junit sanitize.xml
      - uses: actions/upload-artifact@v4
        if: failure()
        with: { name: findings, path: sanitize.xml }
