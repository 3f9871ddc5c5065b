package io.smelter.source.json;

import static io.smelter.sql.Names.fold;

import io.smelter.source.input.Limits;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What some record has shown about a key, and what then holds for all records: for example, that it has a twin in another
 * letter case. Findings are remembered from load to load, as hashes among those of the keys.
 */
public final class KeyFindings {
    public enum Kind {
        /** Another key beside it has the same name but for its letter case or prefix. */
        HAS_TWIN,
        REPEATS,
        HAS_CHILDREN
    }

    private final Set<Integer> remembered;
    private final Set<Integer> hashes;
    private final Set<Integer> filled = new HashSet<>();

    KeyFindings(Set<Integer> remembered) {
        this.remembered = remembered;
        this.hashes = new HashSet<>(remembered);
    }

    public boolean has(Kind kind, String key) {
        return hashes.contains(hash(kind, key));
    }

    public void add(Kind kind, String key) {
        if (hashes.add(hash(kind, key))) {
            // The pass is repeated, and may fill other columns.
            filled.clear();
        }
    }

    /** Notes which key fills a column that no {@code from} names. It counts from the next load on. */
    void noteFilled(String key, String column) {
        if (filled.size() < Limits.COLUMNS) {
            filled.add(hashOfFilled(key, column));
        }
    }

    /** Says whether an earlier load filled the column from exactly this key. Not every warehouse keeps a name's case. */
    boolean wasFilled(String key, String column) {
        return remembered.contains(hashOfFilled(key, column));
    }

    private static int hashOfFilled(String key, String column) {
        return ("\0" + key + "\0" + fold(column)).hashCode();
    }

    /** Hashes a NUL, the kind and the key, so that no key's own hash is likely to be the same. */
    private static int hash(Kind kind, String key) {
        return ("\0" + kind.name() + fold(key)).hashCode();
    }

    /** Gives a number that grows with each new finding. */
    int size() {
        return hashes.size();
    }

    Set<Integer> hashes() {
        return Stream.concat(hashes.stream(), filled.stream()).collect(Collectors.toSet());
    }
}
