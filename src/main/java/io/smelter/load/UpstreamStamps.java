package io.smelter.load;

import io.smelter.project.Table;
import io.smelter.sql.Mention;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import java.util.List;
import java.util.Optional;

/** A model whose cursor is its upstream's {@code _load_id}, which shows only the changes that restamp a row of the result. */
record UpstreamStamps(Table model, SqlText sql, Table upstream) {
    /** With one of these, any row can change or leave the result because of another. */
    private static final String[] MIXING = {
        "over", "qualify", "having", "limit", "top", "fetch", "join", "apply", "pivot", "except", "intersect", "sample"
    };

    /** With one of these, an updated row can leave the result, or its group. */
    private static final String[] SELECTING = {"where", "group", "distinct", "unpivot", "unnest"};

    /** What has happened upstream since the model's last load that the cursor would not show. */
    Optional<String> hidden(Past past) {
        long since = past.lastLoadId();
        return past.of(upstream).map(state -> state.lineage()).flatMap(lineage -> {
            if (lineage.removedIn() > since) {
                return Optional.of(upstream.name() + " has had rows removed");
            } else if (lineage.changedIn() > since && mixesRows()) {
                return Optional.of(upstream.name() + " has changed, and the query's rows depend on each other");
            } else if (lineage.updatedIn() > since && (has(SELECTING) || !keepsKey())) {
                return Optional.of(upstream.name() + " has had rows updated, which may have left the query's result");
            }
            return Optional.empty();
        });
    }

    private boolean mixesRows() {
        return has(MIXING)
                || sql.mentions().stream().filter(Mention::isRowSource).count() > 1;
    }

    private boolean keepsKey() {
        List<String> key = model.rules().key();
        return !key.isEmpty()
                && key.stream().allMatch(name -> Names.contains(upstream.rules().key(), name));
    }

    private boolean has(String[] keywords) {
        return sql.tokens().stream().anyMatch(token -> token.isAny(keywords));
    }
}
