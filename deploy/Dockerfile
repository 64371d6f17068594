# From the project's root: docker build -f deploy/Dockerfile -t rtfarm .
FROM debian:12-slim AS build
WORKDIR /src
COPY deploy/install-packages deploy/packages.txt deploy/
RUN deploy/install-packages build package
COPY . .
RUN cmake -S . -B build -G Ninja && cmake --build build && cpack --config build/CPackConfig.cmake -G DEB

FROM debian:12-slim
COPY --from=build /src/build/rtfarm_*.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/rtfarm_*.deb \
    && rm -rf /tmp/rtfarm_*.deb /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/rtfarm rtfarm
USER 10001:10001
WORKDIR /var/lib/rtfarm
EXPOSE 7400 7480
CMD ["rtworker"]
