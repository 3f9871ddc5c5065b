package io.smelter.api.security;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.error.RequestException;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ResourceInfo;
import java.lang.reflect.Proxy;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RoleGateTest {

    private static <T> T answering(Class<T> type, Map<String, Object> byMethod) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> byMethod.get(method.getName())));
    }

    @Test
    void anEndpointThatNamesNoRoleIsRefusedEvenToTheHighest() throws NoSuchMethodException {
        ResourceInfo unmarked =
                answering(ResourceInfo.class, Map.of("getResourceMethod", Object.class.getMethod("toString")));
        RoutingContext request =
                answering(RoutingContext.class, Map.of("normalizedPath", "/api/new", "get", Caller.LOCAL));

        assertThatThrownBy(() -> new RoleGate().refuseLowerRoles(unmarked, request))
                .isInstanceOf(RequestException.class)
                .hasMessageContaining("@Needs");
    }
}
