# What .ci/packages needs to build a wheel.
channels: [conda-forge]
dependencies: [python, pip, scikit-build-core]
