# Debian's clang-tidy is too old to parse the CUDA 13 headers. MinGW's headers are for windows_names.py.
# mkdocs-material and jieba build the site, and pip and scikit-build-core the wheel.
channels: [conda-forge]
dependencies: [clang-tools=22, clang-22, python, pip, scikit-build-core, ruff, mypy, mkdocs-material=9.7, jieba, mingw-w64-ucrt-x86_64-headers-git]
