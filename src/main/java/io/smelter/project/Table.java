package io.smelter.project;

import io.smelter.error.Place;
import io.smelter.sql.TableName;
import io.smelter.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's definition, from one file of the project.
 *
 * @param name the layer and the file's name
 * @param target where the rows are kept: the name, unless {@code target:} says otherwise
 * @param renamedFrom where the rows were kept before, if the table was renamed
 * @param definition the file's text, with {@code ${VAR}} as written
 */
public record Table(
        TableName name,
        TableName target,
        @Nullable TableName renamedFrom,
        Place place,
        @Nullable String description,
        String definition,
        Source source,
        Extract extract,
        Write write,
        Rules rules,
        Dimension dimension,
        List<Lookup> lookups,
        Safeguards safeguards,
        Storage storage,
        Hooks hooks,
        List<Grant> grants,
        List<Reference> dependsOn,
        Logic logic) {

    /** Another table's name, and where it was written. */
    public record Reference(TableName name, Place place) {}

    /**
     * The part of a definition that decides the rows, without its comments and layout.
     *
     * @param textWithSecrets the same with the credentials in a URL's query or a script, as it used to be hashed
     * @param rereadOnChange whether a change of it makes the next load read everything
     */
    public record Logic(String text, String textWithSecrets, boolean rereadOnChange) {}

    public boolean has(SourceTrait trait) {
        return source.traits().contains(trait);
    }

    public boolean has(WriteTrait trait) {
        return write.traits().contains(trait);
    }

    public String layer() {
        return name.schema();
    }

    /** Gives the tables in the warehouse that loading this one changes. */
    public List<TableName> outputs() {
        return write instanceof Write.Script script && !script.produces().isEmpty()
                ? script.produces()
                : List.of(target);
    }

    public boolean isEmptiedEachLoad() {
        return has(WriteTrait.STARTS_EMPTY);
    }

    /** Says whether rows are only ever added, with no key to recognise those that are stored already. */
    public boolean isKeylessAppend() {
        return has(WriteTrait.INSERTS_ONLY) && rules.key().isEmpty();
    }

    /** Says whether an empty table can be created without seeing the source. */
    public boolean declaresItsColumns() {
        return !rules.columns().isEmpty()
                && Stream.of(
                                rules.key().stream(),
                                Stream.of(rules.latestBy(), dimension.changedAt())
                                        .filter(Objects::nonNull),
                                lookups.stream().flatMap(lookup -> lookup.reads().stream()))
                        .flatMap(names -> names)
                        .allMatch(name -> rules.column(name).isPresent());
    }

    /** Gives the names of the params that it uses, in SQL or in a URL. */
    public List<String> params() {
        return Stream.concat(
                        allSql().stream()
                                .flatMap(sql -> sql.text().params().stream())
                                .map(Token::text),
                        source instanceof Source.Url url ? url.params().stream() : Stream.empty())
                .toList();
    }

    public Optional<Lookup> lookup(String column) {
        return lookups.stream()
                .filter(lookup -> lookup.column().equalsIgnoreCase(column))
                .findFirst();
    }

    public boolean isLookedUpBy(Lookup lookup) {
        return lookup.dimension().name().equals(name)
                || lookup.dimension().name().equals(target);
    }

    public Scd scd(String column) {
        return lookup(column).map(this::scd).orElseGet(() -> declaredScd(column));
    }

    /**
     * Gives a lookup's type. By default it follows the columns that it matches on, so that its key and their values
     * agree.
     */
    private Scd scd(Lookup lookup) {
        if (lookup.scd() != null) {
            return lookup.scd();
        }
        List<Scd> matched = lookup.match().values().stream()
                .filter(column -> !rules.isKey(column))
                .map(this::declaredScd)
                .distinct()
                .toList();
        if (matched.contains(Scd.VERSIONED)) {
            return Scd.VERSIONED;
        }
        return matched.isEmpty()
                ? dimension.defaultScd()
                : matched.equals(List.of(Scd.FIXED)) ? Scd.FIXED : Scd.OVERWRITTEN;
    }

    private Scd declaredScd(String column) {
        return rules.column(column).map(ColumnRule::scd).orElse(dimension.defaultScd());
    }

    /** Says whether the definition names this type anywhere, or has it as its default. */
    public boolean uses(Scd type) {
        return dimension.defaultScd() == type
                || rules.columns().stream().anyMatch(column -> column.scd() == type)
                || lookups.stream().anyMatch(lookup -> lookup.scd() == type);
    }

    /** Says whether a key may have several rows, one for each span of time. */
    public boolean isVersioned() {
        return uses(Scd.VERSIONED);
    }

    /** Says whether a deleted row is flagged and kept. A dimension's rows always are, because facts point at them. */
    public boolean flagsDeletes() {
        return write instanceof Write.Merge merge
                && (merge.flagsDeletes()
                        || (merge.mayDelete(extract) && (dimension.surrogateKey() != null || isVersioned())));
    }

    /** Gives every piece of the definition's SQL that runs in the warehouse. */
    public List<UserSql> warehouseSql() {
        List<UserSql> all = new ArrayList<>();
        source.warehouseQuery().ifPresent(all::add);
        all.addAll(conditions());
        safeguards.checks().forEach(check -> check.rule().userSql().ifPresent(all::add));
        return all;
    }

    /** Gives the user's conditions on the rows that are read. */
    public List<UserSql> conditions() {
        return Stream.of(
                        Stream.of(rules.where(), write.deletedWhen()),
                        rules.rejectWhen().values().stream(),
                        lookups.stream().map(Lookup::corruptWhen))
                .flatMap(part -> part)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Gives every piece of SQL in which params are replaced, wherever it runs. */
    public List<UserSql> allSql() {
        Stream<UserSql> remote = source instanceof Source.Database database && database.isQuery()
                ? Stream.of(database.sql())
                : Stream.empty();
        return Stream.of(warehouseSql().stream(), remote, hooks.all().stream())
                .flatMap(part -> part)
                .toList();
    }
}
