package io.smelter.sql.analysis;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Engine;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The engines' functions whose behaviour is known. Any other is unknown, so leaving one out costs only a shortcut. */
final class BuiltInFunctions {
    enum Kind {
        /** Its value follows from its arguments. */
        SCALAR,
        /** It works on one row, but also reads the clock, the session or a random number. */
        VOLATILE,
        /** It makes rows of its arguments. */
        ROWS,
        /** Its value follows from a group's rows, in any order. */
        AGGREGATE,
        /** An aggregate or window function whose value depends on the order of the rows. */
        ORDERED
    }

    /** The standard writes these without parentheses, so that they look like columns. */
    private static final Set<String> KEYWORDS = words("""
            current_catalog current_date current_role current_schema current_time current_timestamp current_user
            localtime localtimestamp session_user system_user user""");

    /** T-SQL's functions whose first argument is a word such as {@code day}, and no column. */
    private static final Set<String> OF_DATE_PART =
            words("date_bucket dateadd datediff datediff_big datename datepart datetrunc");

    private static final Map<String, Kind> SHARED = new HashMap<>();
    private static final Map<String, Kind> DUCKDB = new HashMap<>();
    private static final Map<String, Kind> SQLSERVER = new HashMap<>();
    private static final Map<String, Kind> POSTGRES = new HashMap<>();

    static {
        add(SHARED, Kind.SCALAR, """
                abs acos ascii asin atan ceiling coalesce concat concat_ws cos cot datediff datepart datetrunc day
                degrees exp floor format greatest json_array json_object json_value least left len log log10 lower
                ltrim month nullif pi power radians replace reverse right round rtrim sign sin sqrt substring tan
                translate trim unicode upper year""");
        add(SHARED, Kind.AGGREGATE, "approx_count_distinct avg count max min sum");
        add(SHARED, Kind.ORDERED, """
                cume_dist dense_rank first_value lag last_value lead ntile percent_rank percentile_cont
                percentile_disc rank row_number string_agg""");
        add(SHARED, Kind.ROWS, "generate_series");

        add(DUCKDB, Kind.SCALAR, """
                array_contains array_extract array_length array_slice array_to_string atan2 base64 bit_count
                bit_length cbrt ceil century char_length character_length chr contains date date_add date_diff
                date_part date_sub date_trunc dayname dayofmonth dayofweek dayofyear decade decode encode ends_with
                epoch epoch_ms epoch_ns epoch_us even from_base64 from_hex from_json gcd hash hex hour if ifnull instr
                isfinite isinf isnan isodow isoyear jaro_winkler_similarity json json_array_length json_contains
                json_exists json_extract json_extract_path json_extract_string json_keys json_transform json_type
                json_valid last_day lcase lcm length levenshtein list_concat list_contains list_extract list_has_any
                list_position list_slice list_sort list_value ln log2 lpad make_date make_time make_timestamp md5
                md5_number microsecond millisecond minute mod monthname nfc_normalize octet_length ord position pow
                prefix printf quarter regexp_extract regexp_extract_all regexp_full_match regexp_matches
                regexp_replace regexp_split_to_array repeat round_even row rpad second sha1 sha256 split split_part
                starts_with str_split strftime string_split string_split_regex string_to_array strip_accents strlen
                strpos strptime struct_extract struct_pack substr suffix time_bucket timezone to_base64 to_days to_hex
                to_hours to_json to_minutes to_months to_seconds to_timestamp to_weeks to_years trunc try try_strptime
                typeof ucase unhex url_decode url_encode week weekday weekofyear xor yearweek""");
        add(DUCKDB, Kind.VOLATILE, """
                age current_setting gen_random_uuid get_current_timestamp now random today transaction_timestamp uuid
                uuidv4 uuidv7""");
        add(DUCKDB, Kind.AGGREGATE, """
                bit_and bit_or bit_xor bool_and bool_or corr count_if countif covar_pop covar_samp mean median product
                quantile_cont quantile_disc stddev stddev_pop stddev_samp var_pop var_samp variance""");
        add(DUCKDB, Kind.ORDERED, """
                any_value arbitrary arg_max arg_min array_agg first group_concat last list listagg max_by min_by mode
                nth_value""");
        add(DUCKDB, Kind.ROWS, "json_each range unnest");

        add(SQLSERVER, Kind.SCALAR, """
                atn2 binary_checksum char charindex checksum choose datalength date_bucket dateadd datediff_big
                datefromparts datename datetime2fromparts datetimefromparts difference eomonth hashbytes iif isdate
                isjson isnull isnumeric json_modify json_query nchar parsename patindex quotename replicate soundex
                space square str string_escape stuff switchoffset timefromparts todatetimeoffset""");
        add(SQLSERVER, Kind.VOLATILE, "getdate getutcdate newid rand sysdatetime sysdatetimeoffset sysutcdatetime");
        add(SQLSERVER, Kind.AGGREGATE, "checksum_agg count_big stdev stdevp var varp");
        add(SQLSERVER, Kind.ROWS, "openjson string_split");

        add(POSTGRES, Kind.SCALAR, """
                array_length array_position array_to_string atan2 bit_length btrim cardinality cbrt ceil char_length
                character_length chr date_bin date_part date_trunc decode div encode gcd initcap isfinite
                json_array_length json_build_array json_build_object json_extract_path json_extract_path_text json_typeof
                jsonb_array_length jsonb_build_array jsonb_build_object jsonb_extract_path jsonb_extract_path_text
                jsonb_typeof lcm length ln lpad make_date make_interval make_time make_timestamp md5 mod num_nonnulls
                num_nulls octet_length overlay position regexp_count regexp_like regexp_match regexp_replace
                regexp_substr repeat rpad sha256 split_part starts_with string_to_array strpos substr timezone to_char
                to_date to_hex to_json to_jsonb to_number to_timestamp trunc width_bucket""");
        add(POSTGRES, Kind.VOLATILE, """
                age clock_timestamp current_setting gen_random_uuid now random statement_timestamp
                transaction_timestamp""");
        add(POSTGRES, Kind.AGGREGATE, """
                bit_and bit_or bit_xor bool_and bool_or corr covar_pop covar_samp every stddev stddev_pop stddev_samp
                var_pop var_samp variance""");
        add(POSTGRES, Kind.ORDERED, "array_agg json_agg json_object_agg jsonb_agg jsonb_object_agg mode nth_value");
        add(POSTGRES, Kind.ROWS, """
                json_array_elements json_array_elements_text json_each json_each_text jsonb_array_elements
                jsonb_array_elements_text jsonb_each jsonb_each_text regexp_split_to_table string_to_table unnest""");
    }

    private BuiltInFunctions() {}

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+"));
    }

    private static void add(Map<String, Kind> functions, Kind kind, String names) {
        words(names).forEach(name -> functions.put(name, kind));
    }

    static Optional<Kind> kind(Engine engine, String name) {
        Map<String, Kind> own =
                switch (engine) {
                    case DUCKDB -> DUCKDB;
                    case SQLSERVER -> SQLSERVER;
                    case POSTGRES -> POSTGRES;
                };
        return isKeyword(name)
                ? Optional.of(Kind.VOLATILE)
                : Optional.ofNullable(own.getOrDefault(fold(name), SHARED.get(fold(name))));
    }

    static boolean isKeyword(String name) {
        return KEYWORDS.contains(fold(name));
    }

    static boolean takesDatePart(Engine engine, String name) {
        return engine == Engine.SQLSERVER && OF_DATE_PART.contains(fold(name));
    }
}
