FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/sounder ./cmd/sounder

# This base has a shell, which --oracle and --objective need.
FROM debian:stable-slim
COPY --from=build /out/sounder /usr/local/bin/sounder
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["sounder"]
