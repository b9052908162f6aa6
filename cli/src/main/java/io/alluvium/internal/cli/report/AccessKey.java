package io.alluvium.internal.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.alluvium.internal.cli.shell.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * Makes and checks the tokens in {@code ui}'s addresses. A token is a random number and its signature. So each run has
 * its own, and yet an open page or a bookmark outlives a restart by the same user on the same port.
 */
final class AccessKey {
    private static final int KEY_BYTES = 32;
    private static final int NUMBER_DIGITS = 16;
    private static final int SIGNATURE_DIGITS = 32;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final byte[] key;

    private AccessKey(byte[] key) {
        this.key = key;
    }

    /** A key whose tokens end with this process. */
    static AccessKey forOneRun() {
        return new AccessKey(random(KEY_BYTES));
    }

    /** The key that is kept in a folder, or else a new one that is put there. */
    static AccessKey in(Path folder) throws IOException {
        PrivateFiles.createFolder(folder);
        Path file = folder.resolve("ui-key-v1");
        try (FileChannel channel = PrivateFiles.open(file)) {
            PrivateFiles.restrict(file);
            if (channel.size() < KEY_BYTES) {
                channel.write(ByteBuffer.wrap(random(KEY_BYTES)));
            }
        }
        return new AccessKey(Files.readAllBytes(file));
    }

    String newToken(int port) {
        return sign(HexFormat.of().formatHex(random(NUMBER_DIGITS / 2)), port);
    }

    boolean accepts(String token, int port) {
        String number = token.substring(0, Math.min(token.length(), NUMBER_DIGITS));
        return MessageDigest.isEqual(sign(number, port).getBytes(UTF_8), token.getBytes(UTF_8));
    }

    private String sign(String number, int port) {
        String signature =
                Hashing.hmacSha256(key).hashString(port + "/" + number, UTF_8).toString();
        return number + signature.substring(0, SIGNATURE_DIGITS);
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }
}
