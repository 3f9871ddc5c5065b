package io.smelter.control.queue;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.project.read.InputSignature;
import io.smelter.sql.Json;
import io.smelter.warehouse.Session;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and writes {@code etl.schedule_owners}, which says which services fire each schedule. */
public record ScheduleOwners(Session session) {
    /** The services that read these inputs, and whose project has these tables or most of them. */
    public record Owner(InputSignature inputs, Set<String> tables) {}

    /**
     * Who has a schedule.
     *
     * @param former the owner from which it was taken while that was away
     */
    public record Ownership(Owner owner, @Nullable Owner former) {}

    public Optional<Ownership> find(String schedule) {
        return session.first(
                "select owner, former_owner from etl.schedule_owners where name = ?",
                row -> new Ownership(
                        Columns.json(row, "owner", new TypeReference<>() {}),
                        Columns.jsonOrNull(row, "former_owner", new TypeReference<Owner>() {})),
                schedule);
    }

    public void set(String schedule, Ownership ownership) {
        session.execute("delete from etl.schedule_owners where name = ?", schedule);
        session.execute(
                "insert into etl.schedule_owners values (?, ?, ?)",
                schedule,
                Json.write(ownership.owner()),
                ownership.former() == null ? null : Json.write(ownership.former()));
    }
}
