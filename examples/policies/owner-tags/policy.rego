# Whatever can be tagged says who owns it. A new object without an owner is denied, and an old one gets a warning.
package owner_tags

import rego.v1

# AWS adds the provider's default tags in `tags_all`. Azure has `tags`, and Google `labels`.
tag_attributes := {"tags", "tags_all", "labels", "terraform_labels"}

deny contains sprintf("%s needs an `owner` tag.", [resource.address]) if {
	some resource in unowned
	"create" in resource.change.actions
}

warn contains sprintf("%s has no `owner` tag.", [resource.address]) if {
	some resource in unowned
	resource.change.actions == ["update"]
}

unowned contains resource if {
	some resource in input.resource_changes
	resource.mode == "managed"
	taggable(resource.change)
	not owned(resource.change)
}

taggable(change) if {
	some name in tag_attributes
	type_name(change.after[name]) in {"object", "null"}
}

owned(change) if {
	some name in tag_attributes
	not change.after[name].owner in {"", null}
	change.after[name].owner
}

# An owner that is known only after the apply.
owned(change) if {
	some name in tag_attributes
	change.after_unknown[name].owner == true
}
