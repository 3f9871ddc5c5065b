package io.smelter.sql.rewrite;

import static io.smelter.sql.Names.quote;

import io.smelter.sql.Mention;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlText.Edit;
import io.smelter.sql.TableName;
import io.smelter.sql.rewrite.QueryBlock.Item;
import io.smelter.sql.rewrite.QueryBlock.Qualifier;
import io.smelter.sql.rewrite.QueryBlock.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Gives tables other names in SQL, also where a table's name qualifies a column. An alias or a CTE that has such a name is
 * left alone, and so are the columns that it qualifies.
 */
public final class TableRenaming {
    /** A table's name in the project, and the one that it is to have. SQL may use either. */
    public record Renamed(TableName name, TableName target) {}

    private final SqlText sql;
    private final Function<TableName, String> quoting;
    private final QueryOutline outline;
    private final Map<Item, Renamed> renamed = new HashMap<>();
    private final Map<Item, String> qualifiers = new HashMap<>();
    private final List<Edit> edits = new ArrayList<>();
    /** Where in the text a dotted name starts that is a column's, and so no table's. */
    private final Set<Integer> inColumns = new HashSet<>();

    private TableRenaming(SqlText sql, Function<TableName, String> quoting) {
        this.quoting = quoting;
        this.sql = sql;
        this.outline = new QueryOutline(sql);
    }

    /** Renames each table that the function finds to its target. */
    public static SqlText apply(
            SqlText sql, Function<Mention, Optional<Renamed>> find, Function<TableName, String> quoting) {
        Map<Mention, Renamed> found = new HashMap<>();
        sql.mentions().forEach(mention -> find.apply(mention).ifPresent(names -> found.put(mention, names)));
        return found.isEmpty() ? sql : new TableRenaming(sql, quoting).rename(found);
    }

    private SqlText rename(Map<Mention, Renamed> found) {
        Map<Integer, Renamed> byEnd = new HashMap<>();
        found.forEach((mention, names) -> byEnd.put(mention.end(), names));
        for (QueryBlock block : outline.blocks()) {
            for (Item item : block.items) {
                Renamed names = byEnd.get(sql.tokens().get(item.nameEnd() - 1).end());
                if (names != null && item.isTable() && item.alias() == null) {
                    renamed.put(item, names);
                }
            }
        }
        outline.blocks().forEach(this::chooseQualifiers);
        outline.blocks().forEach(this::requalify);
        found.forEach((mention, names) -> {
            if (mention.name().equals(names.name()) && !inColumns.contains(mention.start())) {
                edits.add(new Edit(mention.start(), mention.end(), quoting.apply(names.target())));
            }
        });
        return sql.edited(edits);
    }

    /** Chooses the name that qualifies each renamed table's columns: its target, or an alias if that name is taken. */
    private void chooseQualifiers(QueryBlock block) {
        for (Item item : block.items) {
            Renamed names = renamed.get(item);
            if (names == null) {
                continue;
            }
            boolean isTaken = outline.blocks().stream()
                    .flatMap(each -> each.items.stream())
                    .filter(other -> other.alias() != null || !other.isTable())
                    .anyMatch(other ->
                            other.name().equalsIgnoreCase(names.target().table()));
            boolean needsAlias = isTaken && !block.changesRows;
            qualifiers.put(item, needsAlias ? quote(names.name().toString()) : quoting.apply(names.target()));
            if (needsAlias) {
                edits.add(sql.after(item.nameEnd() - 1, " " + qualifiers.get(item)));
            }
        }
    }

    private void requalify(QueryBlock block) {
        for (Reference reference :
                Stream.concat(block.references.stream(), block.stars.stream()).toList()) {
            // A dotted name before a parenthesis is a function's.
            if (sql.is(reference.end(), "(")) {
                continue;
            }
            Qualifier qualifier = block.qualifier(reference)
                    .or(() -> block.qualifier(reference, this::isOtherName))
                    .orElse(null);
            if (qualifier != null) {
                sql.tokens().subList(reference.start(), reference.end()).forEach(token -> inColumns.add(token.start()));
                String name = qualifiers.get(qualifier.item());
                if (name != null) {
                    edits.add(sql.replacing(reference.start(), reference.after(qualifier.parts()), name));
                }
            }
        }
    }

    private boolean isOtherName(Item item, List<String> qualifier) {
        Renamed names = renamed.get(item);
        return names != null && (Item.isNamed(qualifier, names.name()) || Item.isNamed(qualifier, names.target()));
    }
}
