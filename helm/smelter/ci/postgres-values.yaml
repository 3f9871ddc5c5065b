# Two pods on PostgreSQL.
warehouse:
  url: jdbc:postgresql://db.example.com:5432/dw?sslmode=verify-full
replicas: 2
project:
  configMap: project
  paths: {orders: bronze/orders.yaml}
tokenSecret: tokens
envSecrets: [passwords]
