# From the repository's root:
#   docker build -f docker/Dockerfile -t int2ba .
#   docker build -f docker/Dockerfile -t int2ba:cuda --build-arg TORCH=cuda .
FROM python:3.14-slim-bookworm

# TorchServe unloads a version with the `kill` of procps.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps \
    && rm -rf /var/lib/apt/lists/*

ARG TORCH=cpu
# A mirror of PyTorch's CPU builds, for where download.pytorch.org is out of reach.
ARG TORCH_CPU_INDEX
COPY . /src
RUN sh /src/docker/install.sh /opt/int2ba "$TORCH" \
    && useradd --home-dir /var/lib/int2ba --uid 1000 int2ba \
    && install --directory --owner int2ba --mode 700 /var/lib/int2ba

# The CUDA image is to fail without a GPU, and not to train slowly on the CPU. USER and HOME serve
# any user id that the container is given.
ENV PATH=/opt/int2ba/bin:$PATH \
    USER=int2ba \
    HOME=/var/lib/int2ba \
    INT2BA_DEVICE=$TORCH \
    INT2BA_HOME=/var/lib/int2ba/home \
    NUMBA_CACHE_DIR=/var/lib/int2ba/compiled
USER int2ba
WORKDIR /var/lib/int2ba
CMD ["int2ba", "--help"]
