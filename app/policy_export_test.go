package app

// AgentWorkspace lets a test that imports the server start a child as the agent does.
var AgentWorkspace = (*App).workspace
