from igroteka_agents.sb3.inputs import ChosenInputs as ChosenInputs
