package io.smelter.api.security;

import static io.smelter.sql.Names.fold;

import com.fasterxml.jackson.annotation.JsonValue;

/** What a token allows. Each role may do all that those before it may. */
public enum Role {
    VIEWER,
    OPERATOR,
    DATA;

    public boolean includes(Role other) {
        return compareTo(other) >= 0;
    }

    @JsonValue
    @Override
    public String toString() {
        return fold(name());
    }
}
