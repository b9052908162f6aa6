package io.alluvium.internal.jobs;

/** Which Alluvium this is. */
public final class Release {
    private Release() {}

    /** What {@code --version} prints. */
    public static String describe() {
        String version = Release.class.getPackage().getImplementationVersion();
        return "alluvium " + (version == null ? "(not packaged)" : version);
    }
}
