# From the root of a checkout: docker build -f configs/Dockerfile -t reins .
FROM golang:1.26 AS build
# In mainland China: --build-arg GOPROXY=<a mirror>
ARG GOPROXY
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /reins ./cmd/reins

# Not an empty image, because commands need a shell.
FROM debian:stable-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home reins \
 && install -d -m 0700 -o reins -g reins /data
COPY --from=build /reins /usr/local/bin/reins

USER reins
# The container's loopback cannot be reached from outside. Publish the port on the host's: -p 127.0.0.1:8765:8765
ENV REINS_DATA=/data REINS_LISTEN=0.0.0.0:8765
VOLUME /data
EXPOSE 8765
HEALTHCHECK CMD ["curl", "-fsS", "--noproxy", "*", "-o", "/dev/null", "http://127.0.0.1:8765/healthz"]
# tini reaps what an MCP server leaves behind, and passes on SIGTERM and SIGHUP.
ENTRYPOINT ["tini", "--", "reins"]
CMD ["run"]
