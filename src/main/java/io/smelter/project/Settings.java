package io.smelter.project;

import java.util.List;
import java.util.Optional;

/** What {@code smelter.yaml} says. */
public record Settings(List<String> layers, List<Param> params, List<Group> groups) {

    /** Tables that load in one transaction. */
    public record Group(String name, Place place, List<Table.Reference> members) {}

    public Optional<Param> param(String name) {
        return params.stream()
                .filter(param -> param.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public List<String> paramNames() {
        return params.stream().map(Param::name).toList();
    }
}
