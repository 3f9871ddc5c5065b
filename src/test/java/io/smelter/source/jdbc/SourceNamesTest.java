package io.smelter.source.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.sql.Names;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceNamesTest {
    @Test
    void aNewNameTakesNoOtherColumnsName() {
        assertThat(SourceNames.usable(List.of("id", "ID", "Id_2", "", "column", "_sm_line")))
                .containsExactly("id", "ID_3", "Id_2", "column_2", "column", "column_sm_line");
    }

    @Test
    void aColumnWithNoNameIsRefusedByItsPlace() {
        assertThatThrownBy(() -> SourceNames.requireUsable(List.of("id", ""), Names::quote))
                .hasMessageContaining("Column 2 has no name");
    }
}
