package io.smelter.api.security;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.sql.Hashes;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The bearer tokens of {@code SMELTER_TOKENS}. Only hashes of the secrets are kept. */
public final class Tokens {

    private static final int SHORTEST_SECRET = 16;
    private static final int LONGEST_SECRET = 512;
    private static final int LONGEST_NAME = 64;

    private record Token(Caller caller, String hash) {}

    private final List<Token> tokens;

    private Tokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    /**
     * Parses {@code name:role:secret} entries, separated by commas or line ends.
     *
     * @throws Failure that names a malformed entry only by its position, because any part of it may be the secret
     */
    static Tokens parse(@Nullable String setting) {
        if (setting == null) {
            return new Tokens(List.of());
        }
        List<String> entries = Arrays.stream(setting.split("[,\\r\\n]"))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
        if (entries.isEmpty()) {
            throw refusal(1, "is empty. Write name:role:secret.");
        }
        List<Token> tokens = new ArrayList<>();
        for (String entry : entries) {
            Token token = token(entry, tokens.size() + 1);
            int duplicate = tokens.stream().map(Token::hash).toList().indexOf(token.hash());
            if (duplicate >= 0) {
                throw refusal(
                        tokens.size() + 1, "has the same secret as entry " + (duplicate + 1) + ". Give each its own.");
            }
            tokens.add(token);
        }
        return new Tokens(List.copyOf(tokens));
    }

    private static Token token(String entry, int position) {
        String[] parts = entry.split("\\s*:\\s*", 3);
        if (parts.length < 3) {
            throw refusal(position, "is not name:role:secret. A comma ends an entry, so no secret may have one.");
        }
        if (!parts[0].matches("[\\p{L}\\p{N}._@-]{1," + LONGEST_NAME + "}")) {
            throw refusal(position, "needs a name of 1 to " + LONGEST_NAME + " letters, digits and . _ @ - signs.");
        }
        Role role = Arrays.stream(Role.values())
                .filter(known -> known.name().equalsIgnoreCase(parts[1]))
                .findFirst()
                .orElseThrow(() -> refusal(position, "has an unknown role. The roles are viewer, operator and data."));
        String secret = parts[2];
        if (secret.length() < SHORTEST_SECRET || secret.length() > LONGEST_SECRET) {
            throw refusal(
                    position,
                    "needs a secret of " + SHORTEST_SECRET + " to " + LONGEST_SECRET
                            + " characters. Make one with 'openssl rand -hex 24'.");
        }
        if (!secret.matches("\\p{Graph}+") || secret.matches("(?i).*:(viewer|operator|data):.*")) {
            throw refusal(
                    position,
                    "has a space, a non-ASCII character or another entry in its secret. Separate entries with commas.");
        }
        return new Token(new Caller(parts[0], role), Hashes.of(secret));
    }

    private static Failure refusal(int position, String fault) {
        return new Failure(ErrorCode.INVALID_SETTING, "Entry {} of SMELTER_TOKENS {}", position, safe(fault));
    }

    boolean isEmpty() {
        return tokens.isEmpty();
    }

    /** Finds the caller with this secret. It compares the hash with every token's, so that timing reveals nothing. */
    Optional<Caller> callerOf(String secret) {
        byte[] presented = Hashes.of(secret).getBytes(StandardCharsets.US_ASCII);
        Caller caller = null;
        for (Token token : tokens) {
            if (MessageDigest.isEqual(token.hash().getBytes(StandardCharsets.US_ASCII), presented)) {
                caller = token.caller();
            }
        }
        return Optional.ofNullable(caller);
    }
}
