package io.smelter.project;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Where a table's rows come from. */
public sealed interface Source {

    /** The word for it in plans and in the API. */
    String kind();

    /** SQL that runs in the warehouse. */
    record Model(UserSql sql) implements Source {
        @Override
        public String kind() {
            return "model";
        }
    }

    /** Delimited text files below the data folder. Without a delimiter, the header shows it. */
    record File(Place place, String glob, @Nullable String delimiter, boolean header, Charset encoding)
            implements Source {
        @Override
        public String kind() {
            return "file";
        }
    }
}
