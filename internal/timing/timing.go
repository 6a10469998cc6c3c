// Package timing logs how long each stage of a command takes.
package timing

import (
	"context"
	"log/slog"
	"time"
)

// Stage starts the clock. The function that it returns logs the stage, with its time.
func Stage(log *slog.Logger, name string, about ...slog.Attr) (end func()) {
	start := time.Now()
	return func() {
		attrs := append([]slog.Attr{slog.String("name", name)}, about...)
		attrs = append(attrs, slog.Duration("took", time.Since(start)))
		log.LogAttrs(context.Background(), slog.LevelDebug, "stage", attrs...)
	}
}
