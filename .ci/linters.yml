# Debian's clang-tidy is too old to parse the CUDA 13 headers.
channels: [conda-forge]
dependencies: [clang-tools=22, clang-22, python, ruff, mypy]
