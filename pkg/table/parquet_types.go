package table

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// converter gives a value as text, or else as a number. Floats need none.
type converter func(parquet.Value) (string, float64)

func asNumber(f func(parquet.Value) float64) (converter, Column) {
	return func(v parquet.Value) (string, float64) { return "", f(v) }, Column{}
}

func asText(f func(parquet.Value) string, column Column) (converter, Column) {
	return func(v parquet.Value) (string, float64) { return f(v), math.NaN() }, column
}

func asTime(f func(parquet.Value) time.Time) (converter, Column) {
	return asText(func(v parquet.Value) string { return formatTime(f(v).UTC()) }, Column{Text: true, Dates: true})
}

// converterFor also takes the file's own annotation, since the library passes over the ones that it has no type for.
func converterFor(kind parquet.Type, logical format.LogicalTypeValue) (converter, Column) {
	if annotation := kind.LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return asTime(func(v parquet.Value) time.Time { return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())) })
	case *format.TimestampType:
		return asTime(func(v parquet.Value) time.Time { return afterEpoch(v.Int64(), logical.Unit) })
	case *format.TimeType:
		return asText(func(v parquet.Value) string {
			return afterEpoch(wholeValue(v), logical.Unit).UTC().Format(time.TimeOnly)
		}, Column{Text: true, Dates: true})
	case *format.DecimalType:
		return asNumber(func(v parquet.Value) float64 { return unscaled(v) / math.Pow10(int(logical.Scale)) })
	case *format.Float16Type:
		return asNumber(func(v parquet.Value) float64 {
			return float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32())
		})
	case *format.IntType:
		if !logical.IsSigned && logical.BitWidth == 64 {
			return asText(func(v parquet.Value) string { return strconv.FormatUint(v.Uint64(), 10) }, Column{})
		} else if !logical.IsSigned {
			return asNumber(func(v parquet.Value) float64 { return float64(v.Uint32()) })
		}
	}
	return physicalConverter(kind.Kind())
}

func physicalConverter(kind parquet.Kind) (converter, Column) {
	switch kind {
	case parquet.Float, parquet.Double:
		return nil, Column{}
	case parquet.Int32, parquet.Int64:
		return convertWhole, Column{}
	case parquet.Boolean:
		return asText(func(v parquet.Value) string { return strconv.FormatBool(v.Boolean()) }, Column{Text: true})
	case parquet.Int96:
		return asTime(func(v parquet.Value) time.Time {
			const julianEpoch = 2440588
			stamp := v.Int96()
			return time.Unix(0, stamp.Int64()).UTC().AddDate(0, 0, int(stamp[2])-julianEpoch)
		})
	}
	return asText(func(v parquet.Value) string { return string(v.ByteArray()) }, Column{})
}

// convertWhole keeps every digit of a long identifier.
func convertWhole(v parquet.Value) (string, float64) {
	const exact = 1 << 53
	whole := wholeValue(v)
	if whole > exact || whole < -exact {
		return strconv.FormatInt(whole, 10), math.NaN()
	}
	return "", float64(whole)
}

func wholeValue(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func afterEpoch(ticks int64, unit format.TimeUnit) time.Time {
	perSecond := int64(time.Second / unit.Value.Duration())
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(unit.Value.Duration()))
}

// unscaled reads a decimal's digits, which are an integer or big-endian bytes in two's complement.
func unscaled(v parquet.Value) float64 {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return float64(wholeValue(v))
	}
	raw := v.ByteArray()
	digits := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	value, _ := digits.Float64()
	return value
}
