package io.alluvium.internal.expressions;

import static io.alluvium.internal.columnar.type.PrimitiveType.DATE;
import static io.alluvium.internal.columnar.type.PrimitiveType.INTEGER;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP;
import static io.alluvium.internal.columnar.type.PrimitiveType.TIMESTAMP_NTZ;
import static java.time.temporal.ChronoUnit.DAYS;

import com.google.common.collect.ImmutableMap;
import io.alluvium.internal.columnar.type.DataType;
import io.alluvium.internal.errors.UsageException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The functions on dates and times, all in UTC. */
final class TimeFunctions {
    private static final Pattern INTERVAL = Pattern.compile(
            "INTERVAL\\s*'?\\s*([+-]?\\d{1,12})\\s*'?\\s*(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?\\s*'?");

    private TimeFunctions() {}

    static void addTo(ImmutableMap.Builder<String, Function<Arguments, Expression>> all) {
        all.put("year", call -> part(call, ChronoField.YEAR));
        all.put("month", call -> part(call, ChronoField.MONTH_OF_YEAR));
        all.put("day", call -> part(call, ChronoField.DAY_OF_MONTH));
        all.put("dayofmonth", call -> part(call, ChronoField.DAY_OF_MONTH));
        all.put("hour", call -> part(call, ChronoField.HOUR_OF_DAY));
        all.put("minute", call -> part(call, ChronoField.MINUTE_OF_HOUR));
        all.put("second", call -> part(call, ChronoField.SECOND_OF_MINUTE));
        all.put("date", call -> Cast.to(DATE, call.only()));
        all.put("to_date", call -> Cast.to(DATE, call.only()));
        all.put("timestamp", call -> Cast.to(TIMESTAMP, call.only()));
        all.put("to_timestamp", call -> Cast.to(TIMESTAMP, call.only()));
        all.put("date_add", call -> addDays(call, 1));
        all.put("date_sub", call -> addDays(call, -1));
        all.put("datediff", TimeFunctions::daysBetween);
    }

    /** A time plus or minus an interval of one unit. */
    static Expression shift(Expression time, String interval, int sign) {
        Matcher parts = INTERVAL.matcher(interval.toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new UsageException(interval + " is not supported. Give a number and a unit, as in INTERVAL 7 DAYS");
        }
        long amount = sign * Long.parseLong(parts.group(1));
        ChronoUnit unit = ChronoUnit.valueOf(parts.group(2) + "S");
        DataType type =
                time.type() == TIMESTAMP_NTZ || (time.type() == DATE && unit.isDateBased()) ? time.type() : TIMESTAMP;
        return Call.of(
                type,
                List.of(Cast.to(TIMESTAMP_NTZ, Cast.to(type, time))),
                values -> Conversions.convert(((LocalDateTime) values.get(0)).plus(amount, unit), type));
    }

    private static Expression part(Arguments call, ChronoField field) {
        Expression time = field.isDateBased()
                ? Cast.to(DATE, call.only())
                : Cast.to(TIMESTAMP_NTZ, Cast.to(TIMESTAMP, call.only()));
        return Call.of(INTEGER, List.of(time), values -> ((TemporalAccessor) values.get(0)).get(field));
    }

    private static Expression addDays(Arguments call, long sign) {
        Call.Body add = values -> ((LocalDate) values.get(0)).plusDays(sign * (Integer) values.get(1));
        return Call.of(DATE, call.as(DATE, INTEGER), add);
    }

    private static Expression daysBetween(Arguments call) {
        Call.Body days = values -> Math.toIntExact(DAYS.between((LocalDate) values.get(1), (LocalDate) values.get(0)));
        return Call.of(INTEGER, call.as(DATE, DATE), days);
    }
}
