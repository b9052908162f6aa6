package io.alluvium.internal.storage;

/** A stream from {@link Storage#create} that is cheaper to give up than to close, as closing sends the file. */
public interface Abandonable {
    /** Ends the stream without making the file. */
    void abandon();
}
