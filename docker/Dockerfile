# From the repository's root:
#   docker build -f docker/Dockerfile -t int2ba .
#   docker build -f docker/Dockerfile -t int2ba:cuda --build-arg TORCH=cuda .
FROM python:3.14-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless \
    && rm -rf /var/lib/apt/lists/*

ARG TORCH=cpu
COPY . /src
RUN sh /src/docker/install.sh /opt/int2ba "$TORCH" \
    && useradd --create-home --uid 1000 int2ba \
    && install --directory --owner int2ba --mode 700 /var/lib/int2ba

ENV PATH=/opt/int2ba/bin:$PATH \
    INT2BA_HOME=/var/lib/int2ba/home \
    NUMBA_CACHE_DIR=/var/lib/int2ba/compiled
USER int2ba
WORKDIR /var/lib/int2ba
CMD ["int2ba", "--help"]
