package io.alluvium.internal.text;

import io.alluvium.internal.errors.UsageException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and spells amounts such as {@code 1.5GB} or {@code 1h 30min}. */
final class Units {
    private static final Pattern TERM = Pattern.compile("\\G\\s*(\\d{1,20}(?:\\.\\d{1,20})?)\\s*([a-z]*)\\s*");

    private final String expected;
    private final Map<String, Long> factors = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<Long, String> printed = new TreeMap<>(Comparator.reverseOrder());

    Units(String expected) {
        this.expected = expected;
    }

    /** Adds a unit, which is printed by its first name. */
    Units with(long factor, String... names) {
        printed.put(factor, names[0]);
        return withUnprinted(factor, names);
    }

    Units withUnprinted(long factor, String... names) {
        for (String name : names) {
            factors.put(name, factor);
        }
        return this;
    }

    long parse(String text) {
        if (text.strip().equals("0")) {
            return 0;
        }
        BigDecimal sum = BigDecimal.ZERO;
        int end = -1;
        for (Matcher term = TERM.matcher(text.toLowerCase(Locale.ROOT)); term.find(); end = term.end()) {
            Long factor = factors.get(term.group(2));
            if (factor == null || (term.group(2).isEmpty() && term.end() < text.length())) {
                break;
            }
            sum = sum.add(new BigDecimal(term.group(1)).multiply(BigDecimal.valueOf(factor)));
        }
        if (end != text.length() || sum.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
            throw new UsageException("'" + text + "' is not " + expected + ".");
        }
        return sum.setScale(0, RoundingMode.CEILING).longValueExact();
    }

    String format(long amount) {
        return printed.entrySet().stream()
                .filter(unit -> amount % unit.getKey() == 0 && (amount != 0 || unit.getKey() == 1))
                .map(unit -> amount / unit.getKey() + unit.getValue())
                .findFirst()
                .orElseThrow();
    }
}
