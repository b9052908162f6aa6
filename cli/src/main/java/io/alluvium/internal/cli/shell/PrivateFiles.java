package io.alluvium.internal.cli.shell;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/**
 * Files that are their owner's alone, because they may hold a table's values or a secret. They are private from the
 * moment that they exist, as a reader who opened one earlier would keep its access.
 */
public final class PrivateFiles {
    private static final Set<PosixFilePermission> FOLDER = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");

    private PrivateFiles() {}

    /** Where Alluvium keeps what belongs to a user and to no table. */
    public static Path home() {
        return Path.of(System.getProperty("user.home"), ".alluvium");
    }

    /** A folder that exists keeps its permissions, as it may have other uses. */
    public static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(FOLDER));
        }
    }

    /** Opens a file for writing. One that exists keeps its permissions. */
    public static FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(
                file, Sets.union(Set.of(CREATE, WRITE), Set.of(options)), PosixFilePermissions.asFileAttribute(FILE));
    }

    /**
     * Shuts others out of a file or folder.
     *
     * @throws IOException if it is another user's, who could let themselves in again
     */
    public static void restrict(Path path) throws IOException {
        // The system refuses every other user by itself.
        if (System.getProperty("user.name").equals("root")
                && !Files.getAttribute(path, "unix:uid", NOFOLLOW_LINKS).equals(0)) {
            throw new AccessDeniedException(path.toString());
        }
        Files.setPosixFilePermissions(path, Files.isDirectory(path) ? FOLDER : FILE);
    }
}
