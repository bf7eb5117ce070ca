# A database is not destroyed or replaced, and a warning says when one loses its deletion protection.
package protected_databases

import rego.v1

database_types := {
	"aws_db_instance",
	"aws_dynamodb_table",
	"aws_rds_cluster",
	"azurerm_mssql_database",
	"azurerm_postgresql_flexible_server",
	"google_sql_database_instance",
}

deny contains sprintf("%s is a database, and must not be destroyed or replaced.", [resource.address]) if {
	some resource in databases
	"delete" in resource.change.actions
}

warn contains sprintf("%s loses its deletion protection.", [resource.address]) if {
	some resource in databases
	some name in {"deletion_protection", "deletion_protection_enabled"}
	resource.change.before[name] == true
	resource.change.after[name] == false
}

databases contains resource if {
	some resource in input.resource_changes
	resource.type in database_types
}
