package io.smelter.warehouse.postgres;

import java.util.regex.Pattern;
import org.postgresql.util.ServerErrorMessage;

/** Gives the remedy for what Citus refuses. Its errors have no states of their own, so their words tell them apart. */
final class CitusErrors {
    private static final Pattern UNPLANNABLE = Pattern.compile(
            "distributed|distribution|push ?down|repartition|correlated subquer|complex join",
            Pattern.CASE_INSENSITIVE);

    private CitusErrors() {}

    static String remedy(ServerErrorMessage error) {
        String words = String.valueOf(error.getMessage());
        if (words.contains("max_intermediate_result_size")) {
            return " Too many rows had to be sent to every worker. Give the large tables the same distribute_by and join on it, or raise that setting.";
        }
        return ("0A000".equals(error.getSQLState())
                                && UNPLANNABLE.matcher(words).find())
                        || words.contains("requires repartitioning")
                ? " Citus cannot run this on its workers. Join distributed tables on their distribute_by columns, give the smaller one distribute_by: all, or read it in a 'with NAME as materialized (…)'."
                : "";
    }
}
