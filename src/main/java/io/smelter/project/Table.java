package io.smelter.project;

import io.smelter.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one file of a project says.
 *
 * @param name the layer and the file's name
 * @param target where the rows are kept: the name, unless {@code target:} says otherwise
 * @param definition the file's text, with {@code ${VAR}} as written
 */
public record Table(
        TableName name,
        TableName target,
        Place place,
        @Nullable String description,
        String definition,
        Source source,
        Write write,
        Rules rules,
        Safeguards safeguards,
        Storage storage,
        List<Reference> dependsOn) {

    /** Another table's name, and where it was written. */
    public record Reference(TableName name, Place place) {}

    public String layer() {
        return name.schema();
    }

    /** The tables in the warehouse that loading this one changes. */
    public List<TableName> outputs() {
        return write instanceof Write.Script script && !script.produces().isEmpty()
                ? script.produces()
                : List.of(target);
    }

    /** Every piece of SQL in the definition that runs in the warehouse. */
    public List<UserSql> warehouseSql() {
        List<UserSql> all = new ArrayList<>();
        if (source instanceof Source.Model model) {
            all.add(model.sql());
        }
        Optional.ofNullable(rules.where()).ifPresent(all::add);
        safeguards.checks().forEach(check -> check.rule().userSql().ifPresent(all::add));
        return all;
    }
}
