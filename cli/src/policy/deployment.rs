//! Finds the arguments that kube-cleanup-operator runs with, in its Deployment.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::operator_flags::PROGRAM;

/// Other objects, such as its Role, may be among the documents.
pub fn arguments(documents: Vec<Value>) -> Result<Vec<String>> {
    let deployments = documents.iter().filter(|document| document["kind"] == "Deployment");
    let containers = deployments.flat_map(|deployment| {
        list(&deployment["spec"]["template"]["spec"]["containers"]).iter().map(move |container| (deployment, container))
    });
    // No arguments means "delete at once", so another program's Deployment must never pass for the operator's.
    let is_operator =
        |container: &Value| ["image", "name"].iter().any(|field| text(&container[field]).contains(PROGRAM));
    match containers.filter(|(_, container)| is_operator(container)).collect::<Vec<_>>().as_slice() {
        [(deployment, container)] => of_container(deployment, container),
        [] => bail!(
            "it has no Deployment with {PROGRAM} in a container's name or image; save one with \
             kubectl get deployment NAME -o yaml, or give its flags"
        ),
        several => bail!("it has {} containers that run the operator; import one at a time", several.len()),
    }
}

fn of_container(deployment: &Value, container: &Value) -> Result<Vec<String>> {
    for field in ["command", "args"] {
        ensure!(container[field].is_array() || container[field].is_null(), "the container's {field} is not a list");
    }
    let command = list(&container["command"]);
    ensure!(
        command.first().is_none_or(|program| text(program).ends_with(PROGRAM)),
        "the container runs the operator through another program; give its flags instead"
    );
    let arguments = command.iter().skip(1).chain(list(&container["args"]));
    arguments.map(|argument| expand(&text(argument), deployment, container)).collect()
}

/// The kubelet puts a container's env values in place of `$(NAME)`.
fn expand(argument: &str, deployment: &Value, container: &Value) -> Result<String> {
    let Some((before, (name, after))) =
        argument.split_once("$(").and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    else {
        return Ok(argument.to_owned());
    };
    let value =
        list(&container["env"]).iter().rfind(|variable| variable["name"] == name).map(|variable| {
            match variable["valueFrom"]["fieldRef"]["fieldPath"].as_str() {
                Some("metadata.namespace") => &deployment["metadata"]["namespace"],
                _ => &variable["value"],
            }
        });
    let value = value.filter(|value| !value.is_null());
    let value =
        value.with_context(|| format!("the file does not hold the value of $({name}); give the flags instead"))?;
    Ok(format!("{before}{}{}", text(value), expand(after, deployment, container)?))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
