package io.alluvium.internal.deltalog;

import java.nio.ByteBuffer;

/** ZeroMQ's base 85, in which the log names deletion vectors: five characters for four bytes. */
final class Z85 {
    private static final String DIGITS =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    private static final int BASE = 85;

    private Z85() {}

    static String encode(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (ByteBuffer words = ByteBuffer.wrap(bytes); words.hasRemaining(); ) {
            long word = Integer.toUnsignedLong(words.getInt());
            for (long place = (long) BASE * BASE * BASE * BASE; place > 0; place /= BASE) {
                text.append(DIGITS.charAt((int) (word / place % BASE)));
            }
        }
        return text.toString();
    }

    static byte[] decode(String text) {
        ByteBuffer words = ByteBuffer.allocate(text.length() / 5 * Integer.BYTES);
        for (int start = 0; words.hasRemaining(); start += 5) {
            words.putInt(text.substring(start, start + 5)
                    .chars()
                    .reduce(0, (word, digit) -> word * BASE + DIGITS.indexOf(digit)));
        }
        return words.array();
    }
}
