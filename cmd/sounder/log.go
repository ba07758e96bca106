package main

import (
	"os"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"
)

// newLogger logs to standard error: as JSON lines under --json, and for people otherwise.
func newLogger(cmd *cobra.Command) *zap.Logger {
	encoder := zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig())
	if !wantsJSON(cmd) {
		stamp := "15:04:05"
		if term.IsTerminal(int(os.Stderr.Fd())) {
			// Each line first wipes out the progress bar.
			stamp = "\r\x1b[K" + stamp
		}
		encoder = zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
			TimeKey: "time", MessageKey: "message", ConsoleSeparator: " ",
			EncodeTime: zapcore.TimeEncoderOfLayout(stamp), EncodeDuration: zapcore.StringDurationEncoder,
		})
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(cmd.ErrOrStderr())), zap.InfoLevel))
}
