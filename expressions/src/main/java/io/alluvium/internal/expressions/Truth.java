package io.alluvium.internal.expressions;

/** The values of a condition. In this order, AND is the lesser of two and OR the greater. */
enum Truth {
    FALSE,
    NULL,
    TRUE;

    static Truth of(boolean value) {
        return value ? TRUE : FALSE;
    }

    Truth not() {
        return this == NULL ? NULL : of(this == FALSE);
    }
}
