// Holds changes to a table until its grid is built. Run it after Panel's script has loaded.
//
// Tabulator builds a moment after it is asked to. Meanwhile Panel drops new rows and fails on new
// columns, and either leaves the last result's numbers on the screen.
(() => {
  const table = Bokeh.require("base").default_resolver.get("panel.models.tabulator.DataTabulator")
  const {prototype} = table.prototype.default_view
  const {connect} = prototype
  prototype.connect = function (signal, slot) {
    return connect.call(this, signal, (...change) => {
      const apply = () => slot.apply(this, change)
      // With no grid yet there is nothing to change: it will be made from the latest values.
      return this.tabulator?.initialized ? apply() : this.tabulator?.on("tableBuilt", apply)
    })
  }
})()
