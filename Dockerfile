FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -tags minicore_disabled -ldflags=-s -o /feedgate ./cmd/feedgate

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home feedgate
COPY --from=build /feedgate /usr/local/bin/feedgate
USER feedgate
WORKDIR /home/feedgate
ENTRYPOINT ["feedgate"]
