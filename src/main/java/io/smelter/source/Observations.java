package io.smelter.source;

import static io.smelter.sql.Names.fold;

import io.smelter.control.state.SourceMetadata;
import io.smelter.error.Failure;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects what one load learns about its source, on top of what earlier loads did. It is committed with the rows. */
public final class Observations {
    /** The spelling of a column that has come in both ways, and so settles nothing. */
    private static final String MIXED = "mixed";

    private final SourceMetadata before;
    private final Map<String, Map<String, String>> spellings = new TreeMap<>();
    private final Set<String> cutColumns;
    private final Map<String, String> fullNames;
    private final Set<String> cutByReader = new HashSet<>();
    private final Set<String> typedAtSource = new HashSet<>();
    private final InvalidValues invalidValues = new InvalidValues();
    private final Set<String> realDates = new HashSet<>();
    private final Map<String, Supplier<Failure>> absentKeys = new TreeMap<>();
    private @Nullable Set<Integer> jsonKeys;
    private @Nullable List<String> files;

    Observations(SourceMetadata before) {
        this.before = before;
        before.spellings().forEach((column, aspects) -> spellings.put(column, new TreeMap<>(aspects)));
        this.cutColumns = new TreeSet<>(before.cutColumns());
        this.jsonKeys = before.jsonKeys();
        this.fullNames = new TreeMap<>(before.fullNames());
    }

    public SourceMetadata before() {
        return before;
    }

    public SourceMetadata after() {
        return new SourceMetadata(spellings, cutColumns, jsonKeys, files, fullNames);
    }

    public void noteFormat(String column, String aspect, String spelling) {
        spellings
                .computeIfAbsent(fold(column), key -> new TreeMap<>())
                .merge(aspect, spelling, (earlier, now) -> earlier.equals(now) ? now : MIXED);
    }

    public void forgetFormats(String column) {
        spellings.remove(fold(column));
    }

    /** Notes that the source has these values as numbers, so their text says nothing about a decimal mark. */
    public void noteTypedAtSource(String sourceColumn) {
        typedAtSource.add(fold(sourceColumn));
    }

    public boolean isTypedAtSource(String sourceColumn) {
        return typedAtSource.contains(fold(sourceColumn));
    }

    /** Notes that a column of text has values that the source stores as dates or times. A reader wrote those in ISO. */
    public void noteRealDates(String sourceColumn) {
        realDates.add(fold(sourceColumn));
    }

    public boolean hasRealDates(String sourceColumn) {
        return realDates.contains(fold(sourceColumn));
    }

    /** Notes that a reader has cut digits of a second, before any rule saw the values. */
    public void noteCutByReader(String sourceColumn) {
        cutByReader.add(fold(sourceColumn));
    }

    public boolean isCutByReader(String sourceColumn) {
        return cutByReader.contains(fold(sourceColumn));
    }

    public InvalidValues invalidValues() {
        return invalidValues;
    }

    public void noteCut(String column) {
        cutColumns.add(fold(column));
    }

    /** Says whether a column of the table has lost digits of a second, in this load or an earlier one. */
    public boolean isCut(String column) {
        return cutColumns.contains(fold(column));
    }

    /**
     * Notes that no record has this column's key. Reconciling throws the failure if it can show that the key is not
     * just optional.
     */
    public void noteAbsentKey(String column, Supplier<Failure> ifLost) {
        absentKeys.put(column, ifLost);
    }

    public Map<String, Supplier<Failure>> absentKeys() {
        return absentKeys;
    }

    public void noteJsonKeys(Set<Integer> all) {
        jsonKeys = all;
    }

    public void noteFullName(String column, String fullName) {
        fullNames.put(fold(column), fullName);
    }

    public void noteFiles(List<String> names) {
        files = names;
    }
}
