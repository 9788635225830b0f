# One node. This file has never been built: the project's tests run where there is no Docker.
#
#   docker build -f deploy/Dockerfile -t logic-cells .
#   docker run --init --env-file environment -p 127.0.0.1:7420:7420 logic-cells

FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/logic-cells --root /usr/local

FROM debian:bookworm-slim
# SWI-Prolog is for the full tier, and may be left out.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates swi-prolog-nox \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /var/lib/cells cells
COPY --from=build /usr/local/bin/cells /usr/local/bin/cells
USER cells
ENV CELLS_HOME=/var/lib/cells
EXPOSE 7420
ENTRYPOINT ["cells"]
CMD ["serve", "--listen", "0.0.0.0:7420"]
