package io.smelter.warehouse.postgres;

import static io.smelter.sql.Names.fold;

import io.smelter.warehouse.Session;
import java.util.List;

/**
 * A table or view as the catalog had it before it was dropped.
 *
 * @param name quoted and with its schema
 * @param create the statement that makes a view again, without rows if it is materialised
 * @param placeholder a select list of nulls with a view's columns
 * @param attachments the statements that restore what was attached to it
 */
record SavedRelation(
        String name,
        Kind kind,
        String create,
        String placeholder,
        boolean isPopulated,
        boolean isOwnView,
        List<Attachment> attachments) {
    enum Kind {
        TABLE,
        VIEW,
        MATERIALIZED_VIEW
    }

    /**
     * An owner, grant, comment, index, constraint, policy or trigger.
     *
     * @param goesWithColumn whether it may be lost if a column that it names is gone, as after {@code drop column}
     */
    record Attachment(String sql, boolean goesWithColumn) {}

    private static final String RELATION = """
            select c.relkind, c.relispopulated, coalesce(obj_description(c.oid, 'pg_class'), '') as comment,
                case when c.relkind in ('v', 'm') then pg_get_viewdef(c.oid) end as query,
                coalesce(' with (' || array_to_string(c.reloptions, ', ') || ')', '') as options,
                (select string_agg(format('cast(null as %s) as %I', format_type(atttypid, atttypmod), attname), ', ' order by attnum)
                    from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped) as placeholder
            from pg_class c where c.oid = to_regclass(?)""";

    private static final String ATTACHMENTS = """
            with r as (select oid, relkind, relowner, relacl, relrowsecurity, relforcerowsecurity, relreplident, cast(? as text) as name
                from pg_class where oid = to_regclass(?)),
            grants as (select '' as of_column, g.* from r, aclexplode(r.relacl) g where g.grantee <> r.relowner
                union all select format(' (%I)', attname), g.* from r join pg_attribute on attrelid = r.oid and not attisdropped, aclexplode(attacl) g)
            select format('grant %s%s on %s to %s%s', privilege_type, of_column, r.name,
                    case grantee when 0 then 'public' else cast(cast(grantee as regrole) as text) end,
                    case when is_grantable then ' with grant option' end), of_column <> '', 1 from r, grants
            union all select case objsubid when 0
                    then format('comment on %s %s is %L', case relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end, r.name, description)
                    else format('comment on column %s.%I is %L', r.name, attname, description) end, true, 2
                from r join pg_description on objoid = r.oid and classoid = cast('pg_class' as regclass)
                left join pg_attribute on attrelid = r.oid and attnum = objsubid
            union all select format('alter table %s add constraint %I %s', r.name, conname, pg_get_constraintdef(k.oid)), true, 3
                from r join pg_constraint k on conrelid = r.oid and contype in ('c', 'f', 'p', 'u', 'x')
            union all select pg_get_indexdef(indexrelid), true, 4 from r join pg_index on indrelid = r.oid join pg_class i on i.oid = indexrelid
                where i.relname !~ '^smelter_[0-9a-f]{16}$' and not exists (select 1 from pg_constraint where conindid = indexrelid and conrelid = r.oid)
            union all select format('alter table %s enable row level security', name), false, 5 from r where relrowsecurity
            union all select format('alter table %s force row level security', name), false, 5 from r where relforcerowsecurity
            union all select format('create policy %I on %s as %s for %s to %s%s%s', policyname, r.name, permissive, cmd,
                    (select string_agg(case when role = 'public' then role else quote_ident(role) end, ', ') from unnest(cast(roles as text[])) role),
                    ' using (' || qual || ')', ' with check (' || with_check || ')'), false, 6
                from r join pg_policies on to_regclass(format('%I.%I', schemaname, tablename)) = r.oid
            union all select pg_get_triggerdef(t.oid), false, 7 from r join pg_trigger t on tgrelid = r.oid and not tgisinternal
            union all select format('alter table %s owner to %s', name, cast(relowner as regrole)), false, 8 from r
                where pg_get_userbyid(relowner) <> current_user
            order by 3""";

    static SavedRelation of(Session session, String name) {
        List<Attachment> attachments =
                session.query(ATTACHMENTS, row -> new Attachment(row.getString(1), row.getBoolean(2)), name, name);
        return session.first(
                        RELATION,
                        row -> {
                            Kind kind =
                                    switch (row.getString("relkind")) {
                                        case "v" -> Kind.VIEW;
                                        case "m" -> Kind.MATERIALIZED_VIEW;
                                        default -> Kind.TABLE;
                                    };
                            String query =
                                    String.valueOf(row.getString("query")).replaceFirst(";$", "");
                            String create = "create %s %s%s as %s%s"
                                    .formatted(
                                            word(kind),
                                            name,
                                            row.getString("options"),
                                            query,
                                            kind == Kind.MATERIALIZED_VIEW ? " with no data" : "");
                            return new SavedRelation(
                                    name,
                                    kind,
                                    create,
                                    row.getString("placeholder"),
                                    row.getBoolean("relispopulated"),
                                    row.getString("comment").startsWith(DroppedObjects.OWN_VIEW),
                                    attachments);
                        },
                        name)
                .orElseThrow();
    }

    String drop() {
        return "drop " + word(kind) + " " + name;
    }

    private static String word(Kind kind) {
        return fold(kind.name()).replace('_', ' ');
    }
}
