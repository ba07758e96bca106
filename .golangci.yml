version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    depguard:
      rules:
        library-needs-no-network:
          files: ["**/pkg/**"]
          deny:
            - { pkg: google.golang.org/grpc, desc: pkg works with no network }
            - { pkg: example.com/sounder/proto, desc: pkg works with no network }
            - { pkg: go.uber.org/zap, desc: pkg reports through return values and callbacks }
    misspell:
      locale: UK
      mode: restricted
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
